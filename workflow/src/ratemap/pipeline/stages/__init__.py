"""One module a stage. Each has `run(task, output)` and imports only what its result depends on."""
