"""From a path to text or XML elements: archives, encodings and file type detection."""
