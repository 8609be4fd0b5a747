web:
  url: ${APP_URL}/
tasks:
  - name: write a new tiddler
    flow:
      - aiTap: the plus button that creates a new tiddler
      - aiInput: the title field of the draft
        value: Packing list
      - aiInput: the text area of the draft
        value: Passport, charger and sunscreen
      - aiTap: the tick that confirms the changes
      - aiAssert: a tiddler titled Packing list shows the text Passport, charger and sunscreen
      - aiTap: the Recent tab in the sidebar
      - aiAssert: Packing list is the first entry under Recent
