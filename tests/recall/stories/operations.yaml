# An invented software team's spring, in notes, tables and chats. Expectations are model-labelled.
wing: ops
notes:
  2025-02-03: The launch is on March 3.
  2025-02-04: |
    ## Atlas
    - Budget: $40,000
    - Owner: Priya Raman
    - Status: on track

    ## Borealis
    - Budget: $25,000
    - Owner: Tomas Lindqvist
  2025-02-05: We use Postgres for billing.
  2025-02-06: |
    User: what's the api rate limit again?
    Assistant: The API rate limit is 100 requests per minute.
  2025-02-07: standup is at 9:30am. cache ttl is 60 seconds
  2025-02-10: Production runs Node 18.19.0. Staging runs Node 20.11.1.
  2025-02-11: |
    | Service | Replicas | Memory |
    |---|---|---|
    | checkout | 3 | 512 MB |
    | indexer | 2 | 2 GB |
  2025-02-12: Launch moved to March 17.
  2025-02-13: Team lunch at the Thai place came to $184. Wen spilled tea on the good keyboard.
  2025-02-14: The read timeout is 30 seconds and the write timeout is 45 seconds.
  2025-02-17: |
    ## Atlas
    - Budget: $55,000
    - Owner: Priya Raman

    ## Borealis
    - Budget: $25,000
    - Owner: Tomas Lindqvist
  2025-02-18: |
    User: should we raise the api rate limit to 1000 requests per minute?
    Assistant: That would overload the gateway, so I would not.
  2025-02-19: Our uptime target is 99.9%. Priya said "we ship when the dashboards are green".
  2025-02-20: |
    User: ok we bumped the api rate limit to 250 requests per minute
    Assistant: Noted. I updated the gateway's documentation.
  2025-02-24: changed cache ttl from 60 seconds to 300 seconds
  2025-02-25: The outage on February 24 lasted 47 minutes. No customer data was lost.
  2025-02-27: Upgraded production to Node 20.12.2.
  2025-03-03: standup moved to 10am
  2025-03-04: Switched billing from Postgres to CockroachDB.
  2025-03-05: |
    | Service | Replicas | Memory |
    |---|---|---|
    | checkout | 6 | 512 MB |
    | indexer | 2 | 4 GB |
  2025-03-06: cache ttl back to 60 seconds, stale prices were showing
  2025-03-07: The old Atlas budget of $40,000 still appears in the finance deck, which is out of date.
  2025-03-10: |
    ## Borealis
    - Owner: Wen Zhao
    - The security review is not finished.
  2025-03-11: Write timeout is now 90 seconds.
  2025-03-12: Signed with Datadog for monitoring at $1,150 a month. We did not renew the Pingdom contract.
facts:
  - {subject: Wen Zhao, predicate: works_on, object: Atlas, valid_from: 2025-01-06, valid_to: 2025-03-10}
  - {subject: Wen Zhao, predicate: works_on, object: Borealis, valid_from: 2025-03-10}
  - {subject: Priya Raman, predicate: reports_to, object: Ingrid Solheim, valid_from: 2024-09-01}
history:
  launch date: [March 3, March 17]
  launch: [March 3, March 17]
  Atlas budget: ["$40,000", "$55,000"]
  Borealis budget: ["$25,000"]
  Borealis owner: [Tomas Lindqvist, Wen Zhao]
  Atlas owner: [Priya Raman]
  API rate limit: ["100", "250"]
  standup time: ["9:30am", 10am]
  cache TTL: [60 seconds, 300 seconds, 60 seconds]
  production Node version: [18.19.0, 20.12.2]
  staging Node version: [20.11.1]
  billing database: [Postgres, CockroachDB]
  checkout replicas: ["3", "6"]
  indexer memory: [2 GB, 4 GB]
  read timeout: [30 seconds]
  write timeout: [45 seconds, 90 seconds]
  office parking fee: []
searches:
  - {query: "What is the current launch date?", leads: 2025-02-12}
  - {query: "When was the launch originally?", leads: 2025-02-03, revised: March 17}
  - {query: "When is the launch?", as_of: 2025-02-10, leads: 2025-02-03}
  - {query: original Atlas budget, leads: 2025-02-04, revised: "$55,000"}
  - {query: latest Atlas budget, leads: 2025-02-17}
  - {query: which database does billing use, leads: 2025-02-05, later: 2025-03-04}
  - {query: current api rate limit, leads: 2025-02-20}
  - {query: what was the rate limit at first, leads: 2025-02-06, revised: "250"}
  - {query: what time is standup now, leads: 2025-03-03}
  - {query: current cache ttl, leads: 2025-03-06}
  - {query: how long did the outage last, leads: 2025-02-25}
  - {query: uptime target, leads: 2025-02-19}
  - {query: team lunch, leads: 2025-02-13}
  - {query: "Who owns Borealis now?", leads: 2025-03-10}
  - {query: "What did Gustavo say about the tomato harvest?", leads: nothing}
claims:
  supported:
    - The launch is on March 17.
    - The launch moved from March 3 to March 17.
    - The launch was originally on March 3.
    - The Atlas budget is $55,000.
    - The Atlas budget is $55k.
    - The Borealis budget is $25,000.
    - The API rate limit is 250 requests per minute.
    - The cache TTL is 60 seconds.
    - Standup is at 10:00 AM.
    - The read timeout is 30 seconds.
    - Staging runs Node 20.11.1.
    - Priya said "we ship when the dashboards are green".
    - The outage on February 24 lasted 47 minutes.
    - No customer data was lost.
    - Billing uses CockroachDB.
    - Priya Raman reports to Ingrid Solheim.
    - Checkout has 6 replicas.
    - {text: The launch is on March 3., as_of: 2025-02-10}
    - {text: The cache TTL is 300 seconds., as_of: 2025-03-01}
  outdated:
    - Billing uses Postgres.
    - The launch is on March 3.
    - The Atlas budget is $40,000.
    - The API rate limit is 100 requests per minute.
    - The cache TTL is 300 seconds.
    - Production runs Node 18.19.0.
    - The Borealis owner is Tomas Lindqvist.
    - Wen Zhao works on Atlas.
  contradicted:
    - The launch is on April 9.
    - The Borealis budget is $55,000.
    - The read timeout is 45 seconds.
    - The API rate limit is 1000 requests per minute.
    - The uptime target is 99.99%.
    - The security review is finished.
    - We renewed the Pingdom contract.
    - The launch was originally on March 17.
    - {text: "The Atlas budget is $55,000.", as_of: 2025-02-10}
  unsupported:
    - Priya said "we ship on Friday no matter what".
    - Tomas said "we ship when the dashboards are green".
    - Gustavo approved the Atlas budget.
    - The marketing budget is $55,000.
    - The office is moving to Lisbon.
    - The launch is
