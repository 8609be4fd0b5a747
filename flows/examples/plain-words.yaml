# Rules understand every step here, so this flow needs neither a model nor a recording.
android:
  launch: com.example.shop
tasks:
  - name: find a product
    flow:
      - aiAction: if "Spring sale" is visible, tap "No thanks"
      - aiInput: the search box
        value: speaker
      - aiKeyboardPress: Enter
      - aiAction: tap "Pebble Speaker"
      - aiAssert: the text "Add to cart" is visible
