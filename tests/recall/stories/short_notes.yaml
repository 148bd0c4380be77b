# Unrelated one-line notes, each revised in another everyday wording. Expectations are model-labelled.
wing: notes
notes:
  2025-05-01: |
    The wedding is on June 20.
    The conference is on September 9.
    We have 80 guests.
    My salary is $82,000.
    Alice is the project lead.
    The deadline is Friday.
    I live in Leeds.
    Invoice 1041 is $500.
  2025-05-02: |
    Decided on a marketing budget of $12k.
    The server has 16 GB of RAM.
    The Pro plan costs $29 per month.
    The Basic plan costs $9 per month.
    The discount is 10%.
    The door code is 4821.
    The audit is not finished.
    Invoice 1042 is $750.
  2025-05-03: |
    ## Kestrel
    The API timeout is 5 seconds.

    ## Osprey
    The API timeout is 20 seconds.
  2025-05-04: |
    User: My flight is at 6:40 am.
    Assistant: Got it.
    User: Did we sign the lease?
    Assistant: I have no record of that.
  2025-05-05: Maya works at Brightwell. Ravi broke his wrist at judo.
  2025-05-06: Ran 5 km. Spent $14 on lunch.
  2025-05-10: The wedding was moved from June 20 to June 13.
  2025-05-11: The conference has been pushed from September 9 to September 23.
  2025-05-12: We now have 95 guests.
  2025-05-13: Got a raise, my salary is now $90,000.
  2025-05-14: Bob replaced Alice as the project lead.
  2025-05-15: Deadline pushed to Monday.
  2025-05-16: I moved to Bristol.
  2025-05-17: Marketing budget cut to $9k.
  2025-05-18: Upgraded the server to 32 GB of RAM.
  2025-05-19: We raised the price of the Pro plan to $35 per month.
  2025-05-20: Ravi asked for a discount of 25%, but we said no.
  2025-05-21: "New door code: 7750"
  2025-05-22: |
    ## Kestrel
    The API timeout is 8 seconds.
  2025-05-23: |
    User: Actually my flight is at 9:15 am.
    Assistant: Thanks, noted.
  2025-05-24: Maya now works at Fernhill. The audit is finished.
  2025-05-25: Ran 8 km. Spent $19 on lunch.
  2025-05-26: Last year my salary was $75,000.
  2025-05-27: We could lower the Basic plan to $7 per month.
facts: []
history:
  wedding date: [June 20, June 13]
  conference: [September 9, September 23]
  number of guests: ["80", "95"]
  salary: ["$82,000", "$90,000"]
  project lead: [Alice, Bob]
  deadline: [Friday, Monday]
  marketing budget: [$12k, $9k]
  server RAM: [16 GB, 32 GB]
  Pro plan price: [$29, $35]
  Basic plan price: [$9]
  discount: [10%]
  door code: ["4821", "7750"]
  Kestrel API timeout: [5 seconds, 8 seconds]
  Osprey API timeout: [20 seconds]
  flight time: ["6:40 am", "9:15 am"]
  where Maya works: [Brightwell, Fernhill]
searches:
  - {query: "Who is the project lead?", leads: 2025-05-14}
  - {query: "What is my salary?", leads: 2025-05-13}
  - {query: "When is the wedding?", leads: 2025-05-10}
  - {query: original door code, leads: 2025-05-02}
  - {query: "Where does Maya work?", leads: 2025-05-24}
  - {query: lunch on May 6, leads: 2025-05-06}
claims:
  supported:
    - The wedding is on June 13.
    - Bob is the project lead.
    - The Basic plan costs $9 per month.
    - The discount is 10%.
    - My salary is $90,000.
    - The audit is finished.
    - The Osprey API timeout is 20 seconds.
    - Ravi broke his wrist.
  outdated:
    - The conference is on September 9.
    - Alice is the project lead.
    - There are 80 guests.
    - The Pro plan costs $29 per month.
    - Maya works at Brightwell.
    - The audit is not finished.
    - The server has 16 GB of RAM.
  contradicted:
    - Ravi broke his ankle at judo.
    - The Osprey API timeout is 8 seconds.
    - The Basic plan costs $35 per month.
    - The discount is 25%.
    - Invoice 1041 is $750.
  unsupported:
    - We signed the lease.
    - Maya broke her wrist at judo.
