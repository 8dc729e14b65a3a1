from celery import shared_task
from django.db import transaction

from billing.mail import mail_invoice
from billing.models import Delivery


@shared_task
def send_invoice(invoice_id):
    with transaction.atomic():
        _, created = Delivery.objects.get_or_create(invoice_id=invoice_id)
        if created:
            mail_invoice(invoice_id)
