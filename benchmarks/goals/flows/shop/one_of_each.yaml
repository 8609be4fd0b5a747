android:
  launch: shop://cart
tasks:
  - name: one of each
    flow:
      - aiAction: 把购物车里每件商品的数量都改成1
