web:
  url: ${APP_URL}/
tasks:
  - name: enter a cash purchase
    flow:
      - aiTap: Journal in the sidebar
      - aiTap: the plus sign next to Editor
      - aiAction: date the transaction 2 March 2024, with Corner Bakery as the payee and Birthday cake as the narration
      - aiAction: book 18.75 EUR to Expenses:Food:Groceries, and put Assets:Cash on the second line with no amount
      - aiTap: Save
      - aiAssert: a notification confirms that one entry was stored
      - aiAssert: the top line of the journal is dated 2024-03-02 and reads Corner Bakery, followed by Birthday cake
      - aiAction: go to the income statement
      - aiAssert: Groceries now comes to 92.45
