# yaml-language-server: $schema=.flowtap-schemas/project.schema.json
# What all the flows of this project share. Keys and passwords belong in .env, which git should ignore.

# A model works out each new step once. A replay needs none.
# model: PROVIDER:NAME

mode: auto

# Tested before every step.
# handlers:
#   rating: if "Rate this app" is visible, tap "Not now"
