"""The worker process, and the tasks that it runs for queued jobs."""
