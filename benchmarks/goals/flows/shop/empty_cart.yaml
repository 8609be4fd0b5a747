android:
  launch: shop://cart
tasks:
  - name: empty cart
    flow:
      - aiAction: delete every item in the cart
