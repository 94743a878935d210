"""The Python API, which `lexloom` exports and the commands on files call. It logs its warnings to `lexloom.api`."""
