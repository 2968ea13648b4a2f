"""The pages for labelling and for running a campaign."""
