"""A night's result for the medical record: HL7 v2, FHIR, and the lab's outbox."""
