"""What `barreleye reproduce` runs. A study is a list of jobs, and a job returns plain JSON."""
