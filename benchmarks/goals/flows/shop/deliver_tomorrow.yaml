android:
  launch: shop://cart
tasks:
  - name: deliver tomorrow
    flow:
      - aiTap: '"Checkout"'
      - aiAction: choose tomorrow as the delivery date
