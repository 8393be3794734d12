"""What the learners that give each constraint a value have in common."""
