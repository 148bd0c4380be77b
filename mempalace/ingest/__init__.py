"""Input to records: files, transcripts and passages. Nothing here touches storage."""
