android:
  launch: com.example.shop
tasks:
  - name: an order for a chosen day
    flow:
      - aiAction: add the Aurora Headphones to the cart from their own page, and go to the checkout
      - aiAction: fill in the name Test Buyer and the address 1 Test Street
      - aiAction: choose delivery on 20 March 2027
      - aiAction: confirm the order
      - aiAssert: the order is confirmed, for delivery on 20 March 2027
      - aiString: the order number
        name: order
      - aiAction: look at my orders
      - aiAssert: order ${order} is listed
      - launch: shop://cart
      - aiAssert: the cart is empty
