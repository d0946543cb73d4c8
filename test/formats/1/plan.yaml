goal: A shop
max_fixes: 0
phases:
  - name: One
    tasks:
      - id: a
        prompt: Build a.
      - id: b
        prompt: Build b.
        verify:
          - "false"
