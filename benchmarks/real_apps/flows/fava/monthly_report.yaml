web:
  url: ${APP_URL}/
tasks:
  - name: narrow the income statement to February
    flow:
      - aiAssert: the income statement shows total expenses of 1886.70, of which 137.70 is Food
      - aiInput: the Time filter at the top
        value: 2024-02
      - aiKeyboardPress: Enter
      - aiAssert: Rent is 820.00 and Groceries is 31.20
      - aiAssert: Net Profit shows -1405.80
      - aiAction: clear the time filter again
      - aiAssert: Rent is back at 1620.00
