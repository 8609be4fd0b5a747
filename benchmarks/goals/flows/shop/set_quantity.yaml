android:
  launch: shop://cart
tasks:
  - name: set quantity
    flow:
      - aiAction: set the quantity of the Carry Case to 3
