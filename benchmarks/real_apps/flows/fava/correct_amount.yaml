web:
  url: ${APP_URL}/
tasks:
  - name: correct a mistyped amount
    flow:
      - aiAction: open the balance sheet and click through to the Cash account
      - aiAssert: the Weekly shop line shows a change of -31.20 EUR and leaves a balance of 126.30 EUR
      - aiAction: open the Weekly shop entry by clicking its date
      - aiAction: in the entry's text, change the amount from 31.20 to 36.20
      - aiTap: Save
      - aiWaitFor: the account's journal is showing again, with no dialog over it
      - aiAssert: the latest balance is 121.30 EUR
      - aiAssert: the purchase of 12 January is unchanged at -42.50 EUR
