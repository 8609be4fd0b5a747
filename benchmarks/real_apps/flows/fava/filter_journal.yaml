web:
  url: ${APP_URL}/
tasks:
  - name: find transactions by tag and by payee
    flow:
      - aiTap: the Journal link
      - aiAssert: the transactions run from newest to oldest, starting with the February salary
      - aiAction: "click the #vienna tag on one of the transactions"
      - aiAssert: only two transactions are left, Cafe Central and Night Rail
      - aiInput: the filter box for tags and payees
        value: Grocer
      - aiKeyboardPress: Enter
      - aiAssert: every transaction listed is from Green Grocer
      - aiAssert: both Weekly shop and Fruit and vegetables are in the list
