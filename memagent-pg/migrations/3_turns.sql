-- Workers choose whose job to claim, so nothing looks for the running jobs of all users.

DROP INDEX jobs_running;
