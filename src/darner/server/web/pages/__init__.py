"""One module for each page or small group of pages: its `router`, and its `ENTRIES` in the menu."""
