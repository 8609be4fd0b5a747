web:
  url: ${APP_URL}/
tasks:
  - name: delete a train ticket that was refunded
    flow:
      - aiAction: open the journal
      - aiTap: the date of the Night Rail transaction
      - aiAssert: a dialog shows the source of the Sleeper to Vienna entry, for 129.00 EUR
      - aiTap: the Delete button
      - aiWaitFor: the dialog has closed
      - aiAssert: Night Rail is gone from the journal, but the dinner at Cafe Central and the February rent are still there
      - aiTap: Balance Sheet
      - aiAssert: the balance of the Visa card is -64.00
