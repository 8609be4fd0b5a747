android:
  launch: shop://products
tasks:
  - name: best rated
    flow:
      - aiAction: Speichere die am besten bewerteten Kopfhörer als Favorit
