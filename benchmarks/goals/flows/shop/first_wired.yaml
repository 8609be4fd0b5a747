android:
  launch: shop://products
tasks:
  - name: first wired
    flow:
      - aiAction: 把列表里第一款有线耳机加入购物车
