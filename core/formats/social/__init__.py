"""Social networks' exports."""
