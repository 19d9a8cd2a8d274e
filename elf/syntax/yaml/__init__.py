"""YAML as people save it: read with lines and causes, and edited without loss."""
