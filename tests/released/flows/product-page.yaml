android:
  launch: com.example.shop
tasks:
  - name: a product's page matches its row
    flow:
      - aiNumber: the price of the Pebble Speaker
        name: price
      - aiTap: the pocket-sized speaker
      - aiAssert: this is the details page of the Pebble Speaker, and its price is ${price}
