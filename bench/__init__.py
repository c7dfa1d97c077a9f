"""Times Outfeed beside the fastest other tools. Start at cases.py to add a job."""
