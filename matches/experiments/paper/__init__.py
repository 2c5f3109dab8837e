"""What `barreleye reproduce` runs. An experiment is a list of jobs, and a job returns plain JSON."""
