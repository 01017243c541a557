"""What commands print for a person, one file for each subject."""
