"""The versions that other programs and stored files can rely on."""

VERSION = "0.2.0"
PROTOCOL = 1  # of `elf serve`
FORMAT = 1  # of the YAML, as written in config.yaml
