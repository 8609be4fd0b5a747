android:
  launch: com.example.shop
tasks:
  - name: cheap wireless headphones
    flow:
      - aiAction: search for headphones
      - aiAssert: the name of every result on show contains Headphones
      - aiAction: narrow the results to wireless ones under $50
      - aiAssert: every result costs less than $50, and the Breeze Headphones are among them
      - aiAction: put the cheapest first
      - aiAssert: the results are in ascending order of price
      - aiQuery: "{name: string, price: number}[], the results"
        name: results
