android:
  launch: shop://products
tasks:
  - name: dearest watch
    flow:
      - aiAction: 把最贵的手表加入购物车
