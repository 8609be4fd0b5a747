# A web flow, on a page of its own. It needs the extra [web], and Chromium or Chrome.
web:
  serve: site
  url: /
tags: [web]
tasks:
  - name: sign up for a course
    flow:
      - aiInput: Name
        value: Test Cook
      - aiInput: Course
        value: Bread
      - aiAction: check "Bring my own apron"
      - aiTap: Sign up
      - aiAssert: the page shows "Test Cook has a place in Bread, with their own apron"
