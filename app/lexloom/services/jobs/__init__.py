"""The job queue as seen by its clients. `lexloom.worker` executes the jobs."""
