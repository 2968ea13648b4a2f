// Streamlit takes a component as one string. This one loads the named module from static/ and mounts it.

export default function ({ data, parentElement, setTriggerValue }) {
  const key = JSON.stringify(data);
  // Streamlit calls this again on every rerun, and runs the returned clean-up only when the component goes.
  if (parentElement.corefdesk?.key !== key) {
    parentElement.corefdesk?.unmount();
    const trigger = (value) => parentElement.corefdesk.setTriggerValue("event", value);
    const mounted = import(`${location.origin}/api/static/${data.module}.js`).then(({ mount }) =>
      mount({ data: data.data, parent: parentElement, trigger }),
    );
    parentElement.corefdesk = { key, unmount: () => mounted.then((unmount) => unmount()) };
  }
  parentElement.corefdesk.setTriggerValue = setTriggerValue;
  return () => {
    parentElement.corefdesk?.unmount();
    parentElement.corefdesk = null;
  };
}
