version: 1
name: standard
description: A feature from requirement to review, across any number of repositories. You talk each stage through.
stages:
  - requirement
  - design
  - develop
  - test
  - review
