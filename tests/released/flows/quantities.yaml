android:
  launch: com.example.shop
tasks:
  - name: two of one product
    flow:
      - aiAction: open the Aurora Headphones and add them to the cart from their own page
      - aiAction: go to the cart
      - aiAssert: the cart lists only the Aurora Headphones, with a quantity of 1
      - aiAction: make it two
      - aiAssert: the quantity is 2
      - aiAssert: the subtotal equals the price on the Aurora Headphones line
      - aiAssert: shipping is $5.00, and the total is the subtotal plus shipping
