"""The cached workflow: plans content-addressed tasks, and runs each as one job."""
