from celery import shared_task

from core.accounts.resets import mail_reset_links


@shared_task
def answer_reset_request(address: str) -> None:
    mail_reset_links(address)
