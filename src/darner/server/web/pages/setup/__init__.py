"""The steps of the first run. Some are pages of the settings too."""
