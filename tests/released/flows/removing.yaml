android:
  launch: com.example.shop
tasks:
  - name: the right line is removed
    flow:
      - aiAction: add the Aurora Headphones and the Pebble Speaker to the cart, then open the cart
      - aiAction: take the speaker out
      - aiAssert: the cart still has the Aurora Headphones, and no longer has the Pebble Speaker
