# Only the types, their JSON and their validators are timed.
generator:
  features:
    disable_all: true
