urn: urn:acme:risk:library:guide
locale: en
objects:
  framework:
    urn: urn:acme:risk:framework:guide
    name: Acme guide
    requirement_nodes:
      - urn: urn:acme:risk:req_node:guide:1
        assessable: true
        ref_id: A.1
        name: Backups
        description: Copies of data are kept and tested.
        translations:
          fr: {name: Sauvegardes, description: Des copies des données sont gardées et testées.}
      - urn: urn:acme:risk:req_node:guide:2
        assessable: true
        ref_id: A.2
        name: Passwords
        description: Secrets are long and never shared.
