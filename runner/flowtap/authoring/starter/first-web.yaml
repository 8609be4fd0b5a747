# yaml-language-server: $schema=../.flowtap-schemas/flow.schema.json
# This opens your page, and needs no model. Add your own steps, such as those below.
web: {}
tasks:
  - name: open the first page
    flow:
      - recordToReport: the first page
      # - aiTap: Sign in
      # - aiInput: Email
      #   value: ann@shop.example
      # - aiAssert: the text "Welcome" is visible
