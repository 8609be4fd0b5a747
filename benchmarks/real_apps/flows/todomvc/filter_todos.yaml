web:
  url: ${APP_URL}/
tasks:
  - name: use the filters
    flow:
      - aiAction: add the todos Write report, Fix bike and Order ink
      - aiAction: mark Fix bike as done
      - aiTap: the Active filter
      - aiAssert: only Write report and Order ink are shown
      - aiTap: Completed in the footer
      - aiAssert: Fix bike is the only todo shown
