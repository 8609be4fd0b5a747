# `flowtap demo --bug` runs this flow on a shop that gets the total wrong.
android:
  launch: com.example.shop
setup:
  - clearData: com.example.shop
tasks:
  - name: the cart adds up
    flow:
      - aiAction: put two of the Pebble Speaker in the cart, then open the cart
      - aiAssert: the cart holds the Pebble Speaker with a quantity of 2
      - aiAssert: the total is the subtotal plus shipping
