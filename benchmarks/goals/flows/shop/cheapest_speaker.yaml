android:
  launch: shop://products
tasks:
  - name: cheapest speaker
    flow:
      - aiAction: add the cheapest speaker to the cart
