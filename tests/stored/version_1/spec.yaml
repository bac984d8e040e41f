title: A simulated study, stored in format version 1
simulated: true
outcome: {column: disease, positive: 1}
columns: {patient: id}
models:
  - {name: clinical, column: risk, kind: probability, threshold: 0.5}
cohorts:
  - {name: development, role: source, file: table.csv, where: {set: development}}
  - {name: external, role: target, file: table.csv, where: {set: external}}
subgroups:
  - {column: sex}
claims:
  - {metric: sensitivity, at_least: 0.6}
plan: {lock: plan.lock.json}
report: {date: 2027-01-02}
