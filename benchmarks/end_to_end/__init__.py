"""Every feature through the pages, the API and the command line, at about 300, 30,000 and 260,000 pairs."""
