# An invented family's health and money, as typed on a phone. Expectations are model-labelled.
wing: home
notes:
  2025-01-05: Rent is $1,450 a month.
  2025-01-07: Mum takes 5 mg of amlodipine every morning. Dad takes 500 mg of metformin.
  2025-01-09: noor's dentist appointment is on feb 12
  2025-01-12: |
    # Money
    - Mortgage quote from Halifax: 4.8%
    - Car insurance: $92/month
    - Home insurance: $38/month
    - Emergency fund target: $10,000
  2025-01-15: Noor's pediatrician is Dr. Okafor.
  2025-01-18: Bought a new kettle for $35 and took Biscuit to the park.
  2025-01-21: Noor's allowance is $5 a week. Sami's allowance is $8 a week.
  2025-01-25: Biscuit weighs 14.2 kg.
  2025-01-28: dentist rescheduled noor's appointment to feb 26
  2025-02-02: Dr. Haddad increased Mum's amlodipine to 10 mg.
  2025-02-06: School pickup is at 3:15 pm.
  2025-02-10: Sami is allergic to peanuts. Noor is not allergic to penicillin.
  2025-02-14: Landlord says rent might go up to $1,700 next year.
  2025-02-20: Car insurance went up to $104/month at renewal.
  2025-03-01: Rent is now $1,525 a month (was $1,450).
  2025-03-04: Raised Sami's allowance to $10 a week.
  2025-03-08: Mum's ankles swelled, so her amlodipine is back down to 5 mg.
  2025-03-11: Yesterday Sami broke his wrist at football. The nurse said "keep the cast dry for six weeks".
  2025-03-15: Noor's new pediatrician is Dr. Lindgren, since Dr. Okafor retired.
  2025-03-19: Vet visit. Biscuit weighs 13.1 kg now.
  2025-03-22: Found the old lease, from when the rent was $1,450.
  2025-03-26: "Correction: school pickup is at 3:45 pm, not 3:15 pm."
  2025-03-29: Groceries came to $212 this week.
  2025-04-02: |
    # Summer trip
    We are going to Porto on July 19. The flights cost $1,240.
  2025-04-05: Groceries came to $187 this week.
  2025-04-09: Paid the plumber $260 to fix the boiler.
facts:
  - {subject: Sami, predicate: attends, object: Elmfield School, valid_from: 2022-09-01, valid_to: 2025-02-01}
  - {subject: Sami, predicate: attends, object: Harbour Academy, valid_from: 2025-02-01}
history:
  rent: ["$1,450", "$1,525"]
  Mum's amlodipine dose: [5 mg, 10 mg, 5 mg]
  metformin: [500 mg]
  Noor's dentist appointment: [feb 12, feb 26]
  car insurance: [$92, $104]
  home insurance: [$38]
  Noor's pediatrician: [Dr. Okafor, Dr. Lindgren]
  Sami's allowance: [$8, $10]
  Noor's allowance: [$5]
  Biscuit's weight: [14.2 kg, 13.1 kg]
  school pickup: ["3:15 pm", "3:45 pm"]
  emergency fund target: ["$10,000"]
  gym membership: []
searches:
  - {query: "How much is the rent now?", leads: 2025-03-01}
  - {query: "What was the original rent?", leads: 2025-01-05, revised: "$1,525"}
  - {query: "How much is the rent?", as_of: 2025-02-01, leads: 2025-01-05}
  - {query: "What is Mum's current amlodipine dose?", leads: 2025-02-02, later: 2025-03-08}
  - {query: "Who is Noor's pediatrician?", leads: 2025-01-15, later: 2025-03-15}
  - {query: "Who was Noor's pediatrician originally?", leads: 2025-01-15}
  - {query: when is noor's dentist appointment, leads: 2025-01-28}
  - {query: latest school pickup time, leads: 2025-03-26}
  - {query: "What happened on March 10?", leads: 2025-03-11}
  - {query: groceries on March 29, leads: 2025-03-29}
  - {query: how much was the kettle, leads: 2025-01-18}
  - {query: flights to Porto, leads: 2025-04-02}
  - {query: "Which Kubernetes version does the cluster run?", leads: nothing}
claims:
  supported:
    - The rent is $1,525 a month.
    - The rent used to be $1,450.
    - Rent went up from $1,450 to $1,525.
    - Mum takes 5 mg of amlodipine.
    - Dad takes 500 mg of metformin.
    - Noor's allowance is $5 a week.
    - Noor's dentist appointment is on February 26.
    - Noor's pediatrician is Dr. Lindgren.
    - Home insurance is $38 a month.
    - Sami is allergic to peanuts.
    - Noor is not allergic to penicillin.
    - Sami broke his wrist on March 10.
    - The nurse said "keep the cast dry".
    - The flights to Porto cost $1,240.
    - The plumber was paid $260.
    - Sami attends Harbour Academy.
    - In January the rent was $1,450.
    - {text: Mum takes 10 mg of amlodipine., as_of: 2025-02-15}
    - {text: Sami attends Elmfield School., as_of: 2025-01-20}
  outdated:
    - Noor's pediatrician is Dr. Okafor.
    - The rent is $1,450 a month.
    - Mum takes 10 mg of amlodipine.
    - Sami's allowance is $8 a week.
    - Noor's dentist appointment is on February 12.
    - Biscuit weighs 14.2 kg.
    - School pickup is at 3:15 pm.
    - Car insurance is $92 a month.
    - Sami attends Elmfield School.
  contradicted:
    - The rent is $1,700 a month.
    - Noor's allowance is $10 a week.
    - Home insurance is $104 a month.
    - Dad takes 850 mg of metformin.
    - Noor is allergic to penicillin.
    - Sami is not allergic to peanuts.
    - We are going to Porto on July 29.
  unsupported:
    - Dad takes 5 mg of amlodipine.
    - Noor is allergic to peanuts.
    - Noor broke her wrist at football.
    - The electrician was paid $260.
    - The nurse said "the cast can get wet".
    - Grandpa is moving in with us.
    - The rent is
