web:
  url: ${APP_URL}/
tasks:
  - name: tick one off
    flow:
      - aiAction: add the todos Water plants, Call Mum and Book flights
      - aiTap: the tick next to Call Mum
      - aiAssert: 2 items are left
      - Reload:
      - aiAssert: Call Mum is crossed out and the other two are not
